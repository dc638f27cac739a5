kiln_library(render
    bounce.cpp camera.cpp color.cpp director.cpp flat.cpp job.cpp lighting.cpp marks.cpp overlay.cpp painter.cpp
    picture.cpp probes.cpp summary.cpp survey.cpp tiles.cpp viewfinder.cpp visibility.cpp world.cpp)
target_link_libraries(kiln_render PUBLIC sdfkiln::scene PRIVATE sdfkiln::parallel sdfkiln::query nlohmann_json::nlohmann_json)
