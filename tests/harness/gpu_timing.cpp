// The hold on a GPU's stream, and the watch on its clock.
#include <doctest/doctest.h>

#include "gpukit/harness/clock_watch.hpp"
#include "gpukit/harness/stream_hold.hpp"
#include "pretend_gpu.hpp"

using namespace gpukit;

TEST_CASE("a hold has lasted only if it is released before its stream gives up") {
  StreamHold hold;
  hold.begin();
  hold.wait();
  CHECK_FALSE(hold.release());

  hold.begin();
  CHECK(hold.release());
  hold.wait();
}

TEST_CASE("throttling that is over by the end of a round is still named, with the lowest clock") {
  PretendGpu gpu;
  ClockWatch watch(gpu);
  watch.read();
  CHECK_FALSE(watch.warning());
  gpu.clock = {1.2e9, "it is too hot"};
  watch.read();
  gpu.clock = {1.9e9, ""};
  watch.read();
  CHECK(watch.lowest_hz() == 1.2e9);
  CHECK(watch.warning()->message ==
        "the GPU's clock fell to 1200 MHz while sampling: it is too hot");
}
