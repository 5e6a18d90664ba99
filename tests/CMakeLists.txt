add_subdirectory(client)
add_subdirectory(simulation)
add_subdirectory(unit)
