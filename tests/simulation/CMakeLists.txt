solvent_test(scheduler_test
  SOURCES admission_test.cc backlog_test.cc coalescing_test.cc fairness_test.cc figures_test.cc
    fit_tree_test.cc memory_test.cc model.cc policy_test.cc simulation.cc simulation_test.cc
  DEPS solvent_scheduler)
