limn_layer(sketch asset.cpp library.cpp readings.cpp reloader.cpp resets.cpp saves.cpp senses.cpp settings.cpp
           sketch.cpp version.cpp)
