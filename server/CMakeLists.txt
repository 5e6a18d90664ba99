add_subdirectory(scheduler)
