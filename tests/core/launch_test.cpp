#include <algorithm>
#include <thread>

#include "fixtures.hpp"

using sclpp::Argument;
using sclpp::Buffer;
using sclpp::Group;
using sclpp::in;
using sclpp::inout;
using sclpp::launch;
using sclpp::out;

namespace {

constexpr auto source = R"(
__kernel void saxpy(float a, __global const float* x, __global float* y) {
  y[get_global_id(0)] += a * x[get_global_id(0)];
}
__kernel void count(__global uchar* visits) {
  visits[(get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0)] += 1;
}
__kernel void reverse_groups(__constant int* x, __global int* spare, __local int* tile, __global int* y) {
  spare[get_global_id(0)] = x[get_global_id(0)];
  tile[get_local_id(0)] = spare[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  y[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}
__kernel void add4(float4 step, __global float4* y) { y[get_global_id(0)] += step; }
__kernel void spellings(unsigned a, unsigned char b, signed char c, unsigned long d, short int e,
                        volatile __global long* restrict sum) { *sum = a + b + c + d + e; }
__kernel void is_null(__global const void* data, __global int* result) { *result = data == 0; }
__kernel void widen(__global const half* x, __global float* y) { *y = vload_half(0, x); }

typedef float real;
typedef uint2 pair;
typedef struct { int offset; float scale; } Affine;
struct Point { float x, y, z; };
__kernel void declared(Affine map, real bias, __global const struct Point* points, __global pair* result) {
  *result = (pair)(map.offset, (uint)(points->z * map.scale + bias));
})";

struct Affine {
  int offset;
  float scale;
};

struct Point {
  float x, y, z;
};

struct Kernels {
  Kernels() : context(test::best_device()), program(context, source) {}
  sclpp::Context context;
  sclpp::Program program;
};

}  // namespace

TEST_SUITE_BEGIN("launch");

TEST_CASE_FIXTURE(Kernels, "any contiguous host range can be an argument") {
  const std::array<float, 3> array{1, 2, 3};
  const float plain[] = {10, 20, 30};
  std::vector<float> y(5, 1);
  launch(program["saxpy"], 3, 2.0f, in(array), inout(y));
  launch(program["saxpy"], 3, 1.0f, in(plain), inout(std::span(y).subspan(2)));
  launch(program["saxpy"], 1, 1.0f, in(std::vector{100.0f}), inout(y));
  CHECK(y == std::vector<float>{103, 5, 17, 21, 31});
}

TEST_CASE_FIXTURE(Kernels, "resident buffers stand in any place, and chained launches allocate nothing") {
  const Buffer x(context, std::vector<float>{1, 2});
  const Buffer y(context, std::vector<float>{0, 0});
  const sclpp::PoolStatistics before = context.pool_statistics();
  launch(program["saxpy"], 2, 1.0f, x, y);
  launch(program["saxpy"], 2, 2.0f, in(x), inout(y));
  launch(program["saxpy"], 2, 4.0f, x, out(y));
  CHECK(context.pool_statistics().allocations == before.allocations);
  CHECK(context.pool_statistics().reuses == before.reuses);
  std::vector<float> host{1, 1};
  launch(program["saxpy"], 2, 1.0f, y, inout(host));
  CHECK(host == std::vector<float>{8, 15});
}

TEST_CASE_FIXTURE(Kernels, "exactly the items asked for run, each once") {
  for (const sclpp::Range& range :
       std::vector<sclpp::Range>{1, 65537, (1 << 24) + 1, {7, 13}, {3, 5, 11}, 0, {4, 0}}) {
    CAPTURE(range.items());
    constexpr size_t guard = 300;
    std::vector<std::uint8_t> visits(range.items() + guard, 0);
    launch(program["count"], range, inout(visits));
    CHECK(std::count(visits.begin(), visits.end() - guard, 1) == range.items());
    CHECK(std::count(visits.end() - guard, visits.end(), 0) == guard);
  }
  std::vector<std::uint8_t> visits(70001, 0);
  launch(program["count"], visits.size(), Group{1}, inout(visits));
  CHECK(std::count(visits.begin(), visits.end(), 1) == visits.size());
  CHECK_ERROR(launch(program["count"], {2, -1}, inout(visits)), "cannot be negative: -1");
}

TEST_CASE_FIXTURE(Kernels, "constant, scratch and local memory, in groups") {
  const std::vector<int> x{0, 1, 2, 3, 4, 5};
  std::vector<int> y(6, -1);
  const auto reverse = [&](size_t items, size_t group, size_t tile) {
    launch(program["reverse_groups"], items, Group{group}, in(x), sclpp::scratch<int>(6),
           sclpp::local<int>(tile), out(y));
  };
  reverse(0, 3, 3);
  CHECK(y == std::vector<int>(6, -1));
  reverse(6, 3, 3);
  CHECK(y == std::vector<int>{2, 1, 0, 5, 4, 3});
  CHECK_ERROR(reverse(6, 4, 4), "groups of 4x1x1: they do not divide the 6x1x1 items");
  CHECK_ERROR(reverse(6, 0, 4), "they do not divide");
  CHECK_ERROR(reverse(6, 3, context.device().local_memory), "bytes of local memory, but");
  CHECK(context.pool_statistics().used_bytes == 0);
}

TEST_CASE_FIXTURE(Kernels, "an empty range or buffer is a null pointer") {
  std::array<int, 1> result{};
  launch(program["is_null"], 1, in(std::vector<int>{}), out(result));
  CHECK(result[0] == 1);
  launch(program["is_null"], 1, Buffer<int>(context, 1), out(result));
  CHECK(result[0] == 0);
  launch(program["is_null"], 1, Buffer<int>(context, 0), out(result));
  CHECK(result[0] == 1);
}

TEST_CASE_FIXTURE(Kernels, "vectors, halves and every spelling of an integer") {
  std::vector<float> y(8, 1);
  launch(program["add4"], 2, cl_float4{{1, 2, 3, 4}}, inout(y));
  launch(program["add4"], 1, std::array<float, 4>{1, 1, 1, 1}, inout(y));
  CHECK(y == std::vector<float>{3, 4, 5, 6, 2, 3, 4, 5});
  launch(program["widen"], 1, in(std::array<cl_half, 1>{0x3e00}), out(y));
  CHECK(y[0] == 1.5f);

  enum class Small : std::uint8_t { twenty = 20 };
  std::array<std::int64_t, 1> sum{};
  launch(program["spellings"], 1, 100U, Small::twenty, std::int8_t{-3}, size_t{4000}, short{5}, out(sum));
  CHECK(sum[0] == 4122);
}

TEST_CASE("arguments are checked, on a cold cache and on a warm one") {
  const sclpp::Context context(test::best_device());
  const test::TempFolder cache;
  const test::ScopedVariable variable("SCLPP_CACHE_DIR", cache.path().c_str());
  std::vector<float> floats(6);
  std::vector<int> ints(6);
  const std::array<Point, 1> points{{{0, 0, 3}}};
  std::array<cl_uint2, 1> pairs{};
  for (const bool warm : {false, true}) {
    CAPTURE(warm);
    const sclpp::Program program(context, source);
    REQUIRE(program.from_cache() == warm);

    const sclpp::Kernel saxpy = program["saxpy"];
    CHECK_ERROR(launch(saxpy, 0, 2.0f, in(floats)),
                "kernel saxpy(float a, __global const float* x, __global float* y) takes 3 arguments, but is "
                "given 2");
    CHECK_ERROR(launch(saxpy, 1, 2.0, in(floats), out(floats)),
                "argument 1 of kernel saxpy (float a) is given a value of double");
    CHECK_ERROR(launch(saxpy, 1, 2, in(floats), out(floats)), "a value of int");
    CHECK_ERROR(launch(saxpy, 1, size_t{2}, in(floats), out(floats)), "a value of ulong");
    CHECK_ERROR(launch(saxpy, 1, true, in(floats), out(floats)), "a value of bool");
    CHECK_ERROR(launch(saxpy, 1, Argument::value(ints.data(), 8), in(floats), out(floats)),
                "a value of 8 bytes, not of 4");
    CHECK_ERROR(launch(saxpy, 1, in(floats), in(floats), out(floats)), "(float a) is given a range of float");
    CHECK_ERROR(launch(saxpy, 1, 2.0f, in(ints), out(floats)),
                "argument 2 of kernel saxpy (__global const float* x) is given a range of int");
    CHECK_ERROR(launch(saxpy, 1, 2.0f, Buffer<int>(context, 1), out(floats)), "a buffer of int");
    CHECK_ERROR(launch(saxpy, 1, 2.0f, 2.0f, out(floats)), "float* x) is given a value of float");
    CHECK_ERROR(launch(saxpy, 1, 2.0f, sclpp::local<float>(1), out(floats)), "local memory of float");
    CHECK_ERROR(launch(saxpy, 1, 2.0f, inout(floats), out(floats)), "as an output, but cannot write");
    CHECK_ERROR(launch(program["reverse_groups"], 1, out(ints), out(ints), sclpp::local<int>(1), out(ints)),
                "(__constant int* x) is given a range of int as an output");
    CHECK_ERROR(launch(program["reverse_groups"], 1, in(ints), out(ints), out(ints), out(ints)),
                "(__local int* tile)");
    CHECK_ERROR(launch(program["add4"], 1, 1.0f, out(floats)), "(float4 step) is given a value of float");
    CHECK_ERROR(launch(program["add4"], 1, cl_int4{}, out(floats)), "a value of int4");
    CHECK_ERROR(launch(program["add4"], 1, cl_float4{}, out(floats)),
                "24 bytes are not a whole number of float4");

    const sclpp::Kernel declared = program["declared"];
    launch(declared, 1, Affine{7, 2}, 1.0f, in(points), out(pairs));
    CHECK(pairs[0].s[0] == 7);
    CHECK(pairs[0].s[1] == 7);
    CHECK_ERROR(launch(declared, 1, Point{}, 1.0f, in(points), out(pairs)),
                "12-byte struct; Affine is 8-byte struct");
    CHECK_ERROR(launch(declared, 1, Affine{}, 1, in(points), out(pairs)), "a value of int; real is float");
    CHECK_ERROR(launch(declared, 1, Affine{}, 1.0f, in(floats), out(pairs)),
                "struct Point is 12-byte struct");
    CHECK_ERROR(launch(declared, 1, Affine{}, 1.0f, in(points), out(ints)), "a range of int; pair is uint2");
  }
}

TEST_CASE_FIXTURE(Kernels, "threads launch one kernel at once") {
  constexpr int rounds = 200;
  std::vector<std::vector<float>> sums(4, std::vector<float>(100, 0));
  const Buffer ones(context, std::vector<float>(100, 1));
  std::vector<std::thread> threads;
  threads.reserve(sums.size());
  for (size_t t = 0; t < sums.size(); ++t) {
    threads.emplace_back([&, t] {
      for (int round = 0; round < rounds; ++round)
        launch(program["saxpy"], 100, static_cast<float>(t), ones, inout(sums[t]));
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (size_t t = 0; t < sums.size(); ++t)
    CHECK(sums[t] == std::vector<float>(100, static_cast<float>(t * rounds)));
}

TEST_CASE("a kernel keeps its program and context alive") {
  const sclpp::Kernel kernel = Kernels().program["count"];
  std::vector<std::uint8_t> visits(2, 0);
  launch(kernel, 2, inout(visits));
  CHECK(visits == std::vector<std::uint8_t>{1, 1});
  CHECK_ERROR(launch(kernel, 2, Buffer<std::uint8_t>(sclpp::Context(), 2)), "from another context");
}

TEST_SUITE_END();
