solvent_test(client_test
  SOURCES client_test.cc
  DEPS solvent_client solvent_proto absl::synchronization)
solvent_test(cli_files_test SOURCES files_test.cc DEPS solvent_files)
