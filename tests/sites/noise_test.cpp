// `std::random` and `std::noise`.

#include <gmock/gmock.h>

#include "sites/test_sketch.hpp"

namespace limn::test {
namespace {

using testing::IsEmpty;

const std::string imports = R"(
  import std::noise::simplex_slope;
  import std::random::unit;
  fn near(what: string, got: f32, wanted: f32, tolerance: f32) {
    if (!(abs(got - wanted) <= tolerance)) { print("{what}: {got} for {wanted}"); }
  })";

/// Each expression is a vec4f of `rng`, `xy`, and the points `p` and `q`. Gives where the GPU and the CPU differ.
Lines differences(const std::vector<std::string>& expressions, const std::string& tolerance) {
  std::string cases;
  for (size_t i = 0; i < expressions.size(); ++i) {
    cases += "if (xy.y == " + std::to_string(i) + ") { return " + expressions[i] + "; }\n";
  }
  return TestSketch(imports + R"(
    fn halves(bits: u32) -> vec2f { return vec2f(vec2u(bits >> 16, bits & 0xffff)); }
    fn compute(xy: vec2i) -> vec4f {
      var rng = random(xy, -7);
      let q = rng.uniform3() * 16 - 8;
      let p = q.xy;)" +
                    cases + R"(return vec4f();
    }
    fn setup() {
      let results = texture(64, 16, format: .rgba32float);
      shade (p in results) { return compute(p.xy); }
      gpu.sync();
      for (i in 0..64 * 16) {
        let xy = vec2i(i % 64, i / 64);
        near("{xy}", distance(results[xy], compute(xy)), 0, )" +
                    tolerance + "); } }")
      .printed;
}

/// Runs on the CPU, and gives what `near` found wrong.
Lines findings(const std::string& statements) {
  return TestSketch(imports + "fn setup() { var rng = random(1);" + statements + "}", on_null).printed;
}

TEST(Random, HashesIntegersAndUniformFloatsHaveTheSameBitsOnTheGpu) {
  EXPECT_THAT(differences({"vec4f(halves(hash(xy.x)), halves(hash(vec4u(vec2u(xy), 1, 2))))",
                           "vec4f(halves(hash(xy.x, 1u, -2, xy)), halves(rng.bits()))", "rng.uniform4()",
                           "vec4f(halves(u32(rng.integer(-2000000000, 1000000000))), f32(rng.integer(6)), "
                           "f32(rng.chance(0.3)))"},
                          "0"),
              IsEmpty());
}

TEST(Random, ShapesAndNoiseAgreeWithTheGpuButForRounding) {
  EXPECT_THAT(differences({"vec4f(rng.on_circle(), rng.in_disk())", "vec4f(rng.on_sphere(), rng.uniform(-3, 5))",
                           "vec4f(rng.in_sphere(), rng.normal())", "vec4f(rng.cosine_hemisphere(normalize(q)), 0)",
                           "vec4f(value_noise(p), value_noise(q), gradient_noise(p), gradient_noise(q, seed: 3))",
                           "vec4f(simplex_noise(p), simplex_noise(q), fbm(p), fbm(q, octaves: 3))",
                           "vec4f(curl_noise(q), curl_noise(p).x)",
                           "vec4f(cellular_noise(p).offset.xy, cellular_noise(q).second, unit(cellular_noise(q).id))"},
                          "2e-4"),
              IsEmpty());
}

TEST(Random, EachBitOfASeedFlipsEachBitOfItsHashHalfTheTime) {
  EXPECT_THAT(findings(R"(
    for (bit in 0..64) {
      var flips = array<f32, 32>();
      for (i in 0..2048) {
        var seed = vec2i(i % 64, i / 64);
        let before = hash(seed);
        seed[bit / 32] ^= 1 << u32(bit % 32);
        let changed = before ^ hash(seed);
        for (out in 0u..32u) { flips[out] += f32((changed >> out) & 1); }
      }
      for (out in 0..32) { near("bit {bit} to {out}", flips[out] / 2048, 0.5, 0.07); }
    })"),
              IsEmpty());
}

TEST(Random, PairsAreEvenAlongAStreamAndAcrossNeighbouringSeeds) {
  // Chi-squared with 255 degrees of freedom has a deviation of 22.6.
  EXPECT_THAT(findings(R"(
    for (kind in 0..4) {
      var bins = array<f32, 256>();
      for (i in 0..25600) {
        var a = random(vec2i(i % 160, i / 160), 0);
        var b = random(vec2i(i % 160, i / 160), 1);
        let pairs = [rng.uniform2(), a.uniform2(), vec2f(a.uniform(), b.uniform()),
                     vec2f(f32(rng.bits() % 16), f32(rng.integer(-8, 8) + 8)) / 16];
        bins[dot(vec2i(pairs[kind] * 16), vec2i(1, 16))] += 1;
      }
      var chi = 0.0;
      for (bin in 0..256) { chi += (bins[bin] - 100) * (bins[bin] - 100) / 100; }
      near("kind {kind}", chi, 255, 90);
    })"),
              IsEmpty());
}

TEST(Random, EachShapeHasItsMoments) {
  EXPECT_THAT(findings(R"(
    const count = 20000;
    var sums = array<vec4f, 8>();
    for (i in 0..count) {
      let up = rng.on_sphere();
      let bounce = rng.cosine_hemisphere(up);
      near("a bounce's length", length(bounce), 1, 1e-5);
      let wide = f32(rng.integer(-2000000000, 1000000000)) / 1e9;
      let all = [vec3f(rng.on_circle(), 0), vec3f(rng.in_disk(), 0), up, rng.in_sphere(), rng.normal3(),
                 vec3f(dot(bounce, up), 0, 0), rng.cosine_hemisphere(), vec3f(wide, 0, 0)];
      for (k in 0..8) { sums[k] += vec4f(all[k], dot(all[k], all[k])); }
    }
    // The mean, and the mean of the squared length.
    let wanted = [vec4f(0, 0, 0, 1), vec4f(0, 0, 0, 0.5), vec4f(0, 0, 0, 1), vec4f(0, 0, 0, 0.6), vec4f(0, 0, 0, 3),
                  vec4f(2.0 / 3, 0, 0, 0.5), vec4f(0, 0, 2.0 / 3, 1), vec4f(-0.5, 0, 0, 1)];
    for (k in 0..8) { near("shape {k}", distance(sums[k] / count, wanted[k]), 0, 0.025 * wanted[k].w); }
    near("an empty range", f32(rng.integer(5, 5) + rng.integer(-3)), 5, 0);)"),
              IsEmpty());
}

TEST(Noise, IsContinuousCentredAndFillsItsRange) {
  EXPECT_THAT(findings(R"(
    const count = 4000;
    var sums = array<f32, 8>();
    var peaks = array<f32, 8>();
    for (i in 0..count) {
      // Half of the steps cross a border of the grid, and some run along the simplex grid's ties.
      var q = rng.uniform(vec3f(-50), vec3f(50));
      if (i % 2 == 0) { q[i % 3] = round(q[i % 3]) - 0.0005; }
      if (i % 16 == 1) { q = vec3f(q.x); }
      var last = array<f32, 8>();
      for (side in 0..2) {
        let all = [value_noise(q.xy), value_noise(q), gradient_noise(q.xy), gradient_noise(q),
                   simplex_noise(q.xy), simplex_noise(q), fbm(q.xy, octaves: 2), fbm(q, octaves: 2)];
        for (k in 0..8) {
          if (side == 1) { near("noise {k} at {q}", all[k], last[k], 0.015); }
          sums[k] += all[k];
          peaks[k] = max(peaks[k], abs(all[k]));
        }
        last = all;
        q += vec3f(0.001, 0.0009, 0.0011);
      }
    }
    for (k in 0..8) {
      near("mean {k}", sums[k] / count / 2, 0, 0.03);
      near("peak {k}", peaks[k], 0.8, 0.2);
    })"),
              IsEmpty());
}

TEST(Noise, SlopesAreDerivativesAndCurlHasNoDivergence) {
  EXPECT_THAT(findings(R"(
    var speeds = vec2f();
    for (i in 0..1000) {
      let q = rng.uniform(vec3f(-4), vec3f(4));
      var divergence = vec2f();
      for (axis in 0..3) {
        var h = vec3f();
        h[axis] = 0.002;
        near("3D slope", (simplex_noise(q + h) - simplex_noise(q - h)) / 0.004, simplex_slope(q)[axis], 0.005);
        divergence.y += (curl_noise(q + h) - curl_noise(q - h))[axis] / 0.004;
        if (axis == 2) { continue; }
        let a = (q + h).xy;
        let b = (q - h).xy;
        near("2D slope", (simplex_noise(a) - simplex_noise(b)) / 0.004, simplex_slope(q.xy)[axis], 0.005);
        divergence.x += (curl_noise(a) - curl_noise(b))[axis] / 0.004;
      }
      near("divergence", length(divergence), 0, 0.01);
      speeds += vec2f(length(curl_noise(q.xy)), length(curl_noise(q))) / 1000;
    }
    near("2D speed", speeds.x, 1, 0.1);
    near("3D speed", speeds.y, 1, 0.1);)"),
              IsEmpty());
}

TEST(Noise, CellsFindTheTwoNearestOfAllPoints) {
  // Every point is the nearest to itself, so a fine grid finds them all.
  EXPECT_THAT(findings(R"(
    var points = list<vec2f>();
    var ids = list<u32>();
    for (i in 0..160 * 160) {
      let p = vec2f(f32(i % 160), f32(i / 160)) / 10 - 8;
      let cell = cellular_noise(p);
      var known = false;
      for (k in 0..ids.len) { known |= ids[k] == cell.id; }
      if (!known) { ids.push(cell.id); points.push(p + cell.offset.xy); }
    }
    for (i in 0..4000) {
      let p = rng.uniform(vec2f(-6), vec2f(6));
      var two = vec2f(99);
      for (k in 0..points.len) {
        let d = distance(p, points[k]);
        two = vec2f(min(two.x, d), min(two.y, max(two.x, d)));
      }
      let cell = cellular_noise(p);
      near("at {p}", distance(vec2f(cell.distance, cell.second), two), 0, 1e-5);
    })"),
              IsEmpty());
}

}  // namespace
}  // namespace limn::test
