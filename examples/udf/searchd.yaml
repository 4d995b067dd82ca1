# Whoever may create functions can run any code as the server's user: these drivers have no sandbox.
# Replace /opt/searchd with where the examples lie.
udf:
  drivers:
    - name: C
      create_command: [python3, /opt/searchd/examples/udf/driver.py, c]
      options: [deterministic, timeout]
    - name: Python
      create_command: [python3, /opt/searchd/examples/udf/driver.py, python]
      options: [deterministic, timeout]
