module searchd

go 1.26
