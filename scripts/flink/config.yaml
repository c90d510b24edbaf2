# The settings of the embedded Flink. It starts for each job, and takes the first of these ports that is free.
rest.bind-port: 8081-8089
