add_custom_target(bench)

# Baking

# Queries

# Pictures

# Pipelines
