# The `solvent` command, and the readers and writers of its files.

solvent_library(solvent_files
  SOURCES files/array_file.cc files/atomic_write.cc files/banner.cc files/delimited.cc
          files/elements.cc files/limits.cc files/matrix_market.cc files/npy.cc
          files/npy_header.cc files/text.cc
  DEPS solvent_client absl::cleanup absl::strings)

solvent_program(solvent
  SOURCES command.cc devices.cc interruption.cc main.cc progress_bar.cc reduce.cc solve.cc
  DEPS solvent_files absl::str_format CLI11::CLI11)
