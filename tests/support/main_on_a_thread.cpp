// For musl, whose threads have the smallest default stack of any system: runs every test on one.
#include <gtest/gtest.h>
#include <pthread.h>

#include <thread>

TEST(Musl, TheTestsRunOnItsDefaultStack) {
  pthread_attr_t attributes;
  ASSERT_EQ(pthread_getattr_np(pthread_self(), &attributes), 0);
  std::size_t bytes = 0;
  pthread_attr_getstacksize(&attributes, &bytes);
  EXPECT_GE(bytes, 128U * 1024);
  EXPECT_LE(bytes, 136U * 1024);  // It is rounded up, with the thread's own variables.
}

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  int status = 1;
  std::thread([&] { status = RUN_ALL_TESTS(); }).join();
  return status;
}
