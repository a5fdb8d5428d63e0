find_package(ZLIB REQUIRED)

limn_test(sketch frames_test.cpp harness.cpp resets_test.cpp saving_test.cpp typed_test.cpp)
target_link_libraries(sketch_test PRIVATE limn_watch ZLIB::ZLIB)
limn_test_on_other_gpus(sketch -*Thousand*:*CutAnywhere*:Resets.*:Saves.*)
