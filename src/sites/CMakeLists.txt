find_package(glm REQUIRED)

limn_layer(sites executor.cpp mirror.cpp presenter.cpp recorder.cpp request.cpp script.cpp site.cpp snapshots.cpp
           store.cpp texels.cpp)
target_link_libraries(limn_sites PRIVATE glm::glm)
