#pragma once

#include "app/shader_file.hpp"

namespace limn::app {

/// What a program's code may ask of a page, whether or not a run comes to it.
struct Usage {
  static Usage of(const ShaderFile& file);

  bool widgets = false;
  bool media = false;
  bool images = false;  ///< By themselves, or in a model.
  bool text = false;
  bool files = false;
  bool whole_models = false;               ///< And not only their triangles.
  std::vector<std::string_view> features;  ///< Of WebGPU.
};

}  // namespace limn::app
