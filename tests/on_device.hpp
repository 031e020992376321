// A fixture for tests that need a device: a GPU, or the simulator.
#pragma once

#include <gtest/gtest.h>

#include "harness/device.hpp"

class NeedsDevice : public testing::Test {
 protected:
  void SetUp() override {
    try {
      ladder::device();
    } catch (const ladder::Error& error) {
      GTEST_SKIP() << error.what();
    }
  }
};
