limn_layer(sketch asset.cpp library.cpp outline.cpp readings.cpp reloader.cpp resets.cpp saves.cpp senses.cpp
           settings.cpp sketch.cpp sources.cpp typed.cpp version.cpp)
