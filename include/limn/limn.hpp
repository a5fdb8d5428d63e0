#pragma once

#include "limn/engine.hpp"
#include "limn/frame.hpp"
#include "limn/library.hpp"
#include "limn/pipeline.hpp"
#include "limn/renderer.hpp"
#include "limn/resources.hpp"
#include "limn/script.hpp"
#include "limn/values.hpp"
