# The options are in /usr/share/doc/searchd/docs/server.md.
data: /var/lib/searchd

# Another address than loopback needs a password.
listen: 127.0.0.1:8123
# password: a-long-random-text
