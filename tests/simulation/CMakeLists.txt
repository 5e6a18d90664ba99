solvent_test(scheduler_test
  SOURCES admission_test.cc model.cc policy_test.cc simulation.cc simulation_test.cc
  DEPS solvent_scheduler)
