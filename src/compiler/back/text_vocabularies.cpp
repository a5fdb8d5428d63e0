#include <fmt/core.h>

#include "compiler/back/glsl_module.hpp"
#include "compiler/back/wgsl_module.hpp"
#include "compiler/ir/images.hpp"

namespace limn::back {
namespace {

/// With the words that later versions took, since drivers share one parser among versions.
constexpr std::string_view glsl_keywords =
    "active asm atomic_uint attribute bool break buffer case cast centroid class coherent common const continue "
    "default defined demote discard do double else enum extern external false filter fixed flat float for goto half "
    "highp if in inline inout input int interface invariant layout length long lowp mediump namespace noinline "
    "noperspective out output packed partition patch precise precision public readonly resource restrict return "
    "row_major sample sampler samplerExternalOES samplerShadow shared short sizeof smooth static struct subroutine "
    "superp switch template this true typedef uint uniform union unsigned using varying void volatile while writeonly";

/// GLSL ES forbids both overloading and hiding these.
constexpr std::string_view glsl_functions =
    "abs acos acosh all any asin asinh atan atanh bitCount bitfieldExtract bitfieldInsert bitfieldReverse ceil clamp "
    "cos cosh cross dFdx dFdy degrees determinant distance dot equal exp exp2 faceforward findLSB findMSB "
    "floatBitsToInt floatBitsToUint floor fma fract frexp fwidth greaterThan greaterThanEqual intBitsToFloat inverse "
    "inversesqrt isinf isnan ldexp lessThan lessThanEqual log log2 main matrixCompMult max min mix mod modf normalize "
    "not notEqual outerProduct packHalf2x16 packSnorm2x16 packSnorm4x8 packUnorm2x16 packUnorm4x8 pow radians reflect "
    "refract round roundEven sign sin sinh smoothstep sqrt step tan tanh texelFetch texelFetchOffset texture "
    "textureGather textureGrad textureGradOffset textureLod textureLodOffset textureOffset textureProj textureProjGrad "
    "textureProjGradOffset textureProjLod textureProjLodOffset textureProjOffset textureSize transpose trunc "
    "uintBitsToFloat unpackHalf2x16 unpackSnorm2x16 unpackSnorm4x8 unpackUnorm2x16 unpackUnorm4x8";

/// glslang keeps these even when their extensions are off.
constexpr std::string_view glsl_extensions =
    "absoluteDifference addSaturate average averageRounded beginInvocationInterlockARB controlBarrier "
    "countLeadingZeros countTrailingZeros debugPrintfEXT devicecoherent endInvocationInterlockARB helperInvocationEXT "
    "imageLoad imageStore memoryBarrier multiply32x16 nonprivate queuefamilycoherent shadercallcoherent shadow2DEXT "
    "shadow2DProjEXT subgroupcoherent subtractSaturate texture2DGradEXT texture2DLodEXT texture2DProjGradEXT "
    "texture2DProjLodEXT textureCubeGradEXT textureCubeLodEXT textureGatherOffset textureGatherOffsets "
    "workgroupcoherent";

constexpr std::string_view wgsl_keywords =
    "alias break case const const_assert continue continuing default diagnostic discard else enable false fn for if "
    "let loop override requires return struct switch true var while "
    "NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await become binding_array "
    "cast catch class co_await co_return co_yield coherent column_major common compile compile_fragment concept "
    "const_cast consteval constexpr constinit crate debugger decltype delete demote demote_to_helper do dynamic_cast "
    "enum explicit export extends extern external fallthrough filter final finally friend from fxgroup get goto "
    "groupshared highp impl implements import inline instanceof interface layout lowp macro macro_rules match mediump "
    "meta mod module move mut mutable namespace new nil noexcept noinline nointerpolation non_coherent noncoherent "
    "noperspective null nullptr of operator package packoffset partition pass patch pixelfragment precise precision "
    "premerge priv protected pub public readonly ref regardless register reinterpret_cast require resource restrict "
    "self set shared sizeof smooth snorm static static_assert static_cast std subroutine super target template this "
    "thread_local throw trait try type typedef typeid typename typeof union unless unorm unsafe unsized use using "
    "varying virtual volatile wgsl where with writeonly yield";

/// Beside those that come from the IR's tables. The last is the variable that an entry point returns.
constexpr std::string_view wgsl_predeclared =
    "array atomic bitcast bool f16 f32 f64 function i32 i64 immediate private ptr read read_write sampler "
    "sampler_comparison select storage u32 u64 uniform workgroup write output";

/// Adds `vec2` to `mat4x4`, with a prefix and a suffix.
void add_shapes(Vocabulary::Words& words, std::string_view prefix, std::string_view suffix) {
  for (int columns = 2; columns <= 4; ++columns) {
    words.insert(fmt::format("{}vec{}{}", prefix, columns, suffix));
    words.insert(fmt::format("{}mat{}{}", prefix, columns, suffix));
    for (int rows = 2; rows <= 4; ++rows) words.insert(fmt::format("{}mat{}x{}{}", prefix, columns, rows, suffix));
  }
}

Vocabulary make_glsl() {
  Vocabulary made{Vocabulary::words(glsl_keywords),
                  Vocabulary::words(glsl_functions),
                  {"gl_", "GL_", "webgl_", "_webgl_", "limn_", "LIMN_"}};
  for (const std::string& word : Vocabulary::words(glsl_extensions)) made.keywords.insert(word);
  for (const std::string_view prefix : {"", "b", "i", "u", "d", "h", "f"}) add_shapes(made.keywords, prefix, "");
  for (const std::string& shape :
       Vocabulary::words("1D 1DArray 2D 2DArray 2DMS 2DMSArray 2DRect 3D 3DRect Buffer Cube CubeArray")) {
    for (const char* kind : {"sampler", "isampler", "usampler", "image", "iimage", "uimage", "texture"}) {
      made.keywords.insert(kind + shape);
      made.keywords.insert(kind + shape + "Shadow");
    }
  }
  return made;
}

Vocabulary make_wgsl() {
  using namespace ir;
  Vocabulary made{Vocabulary::words(wgsl_keywords), Vocabulary::words(wgsl_predeclared), {}, true};
  Vocabulary::Words& words = made.predeclared;
  for (const std::string_view suffix : {"", "i", "u", "f", "h"}) add_shapes(words, "", suffix);
  for (const ScalarOpInfo& each : scalar_ops()) words.emplace(each.spelling);
  for (const TexelFormat& each : texel_formats()) words.emplace(each.name);
  for (uint8_t i = 0; i <= static_cast<uint8_t>(Native::end_strip); ++i) words.emplace(spelling(Native{i}));
  for (uint8_t kind = 0; kind <= static_cast<uint8_t>(ImageClass::external); ++kind) {
    for (uint8_t dimension = 0; dimension <= static_cast<uint8_t>(TextureDimension::d3); ++dimension) {
      words.insert(generator_name({ImageClass{kind}, TextureDimension{dimension}, false}));
      words.insert(generator_name({ImageClass{kind}, TextureDimension{dimension}, true}));
    }
  }
  return made;
}

}  // namespace

const Vocabulary& glsl_vocabulary() {
  static const Vocabulary vocabulary = make_glsl();
  return vocabulary;
}

const Vocabulary& wgsl_vocabulary() {
  static const Vocabulary vocabulary = make_wgsl();
  return vocabulary;
}

}  // namespace limn::back
