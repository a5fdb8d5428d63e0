#pragma once

#include <span>

#include "sites/site.hpp"

namespace limn::sites {

/// Starts to build the pipelines that the sites of a saved program will need, going by those of the one that runs.
void expect_pipelines(engine::Pipelines& pipelines, std::span<Site> saved, std::span<const Site> running);

}  // namespace limn::sites
