# The `solvent` command. Each of its commands declares its own flags.
#
#   files/   the readers and writers of arrays
#   usage/   the flags as data, and the parser and completions that are made from them
#   output/  messages, JSON, tables and the terminal
#   load/    `solvent load`
#   top/     `solvent top`

solvent_library(solvent_files
  SOURCES files/array_file.cc files/atomic_write.cc files/banner.cc files/contents.cc
          files/delimited.cc files/elements.cc files/limits.cc files/matrix_market.cc files/npy.cc
          files/npy_header.cc files/numbers.cc files/picking.cc files/table/cell.cc
          files/table/columns.cc files/table/cutting.cc files/table/delimiter.cc
          files/table/header.cc files/table/outline.cc files/table/rows.cc files/table/values.cc
          files/text.cc
  DEPS solvent_client ZLIB::ZLIB absl::cleanup absl::strings)

solvent_program(solvent
  SOURCES devices.cc input.cc interruption.cc main.cc reduce.cc replicas.cc result.cc server.cc
          solve.cc verdict.cc
          load/driver.cc load/load.cc load/problems.cc load/report.cc
          output/console.cc output/format.cc output/json.cc output/progress_bar.cc
          output/terminal.cc
          top/top.cc top/view.cc
          usage/completion.cc usage/parser.cc usage/syntax.cc
  APART devices.cc main.cc reduce.cc solve.cc verdict.cc output/progress_bar.cc top/top.cc
  DEPS solvent_files absl::str_format CLI11::CLI11 Threads::Threads)
