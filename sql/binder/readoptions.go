package binder

import (
	"searchd/loaders"
	"searchd/sql/settings"
)

// ReadOptions returns the options of an input format that the settings ask for.
func ReadOptions(s *settings.Settings) (o loaders.ReadOptions, err error) {
	o = loaders.ReadOptions{
		SkipUnknown: s.SkipUnknownFields, Delimiter: s.CSVDelimiter,
		CSVNull: loaders.NullAs(s.CSVNull), TSVNull: loaders.NullAs(s.TSVNull),
		CSVSkipLines: s.CSVSkipLines, TSVSkipLines: s.TSVSkipLines,
		CSVAnyWidth: s.CSVAnyWidth, TSVAnyWidth: s.TSVAnyWidth, Custom: s.Custom, BinaryJSONAsString: s.BinaryJSONAsStringIn,
		Threads:   s.MaxThreads,
		Tolerance: loaders.Tolerance{Rows: s.AllowErrors, Share: s.AllowErrorsRatio},
		Inference: loaders.Inference{
			AsClickHouse: true, NotNullable: s.InferNullable == "0", NoDates: !s.InferDates, NoDateTimes: !s.InferDateTimes,
		},
	}
	if s.InferenceHints != "" {
		o.Inference.Hints, err = structure(s.InferenceHints)
	}
	return o, err
}
