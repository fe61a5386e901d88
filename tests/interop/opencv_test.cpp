#include <restride/interop/opencv.hpp>

#include "support/check.hpp"

namespace restride::test {
namespace {

cv::Mat random_mat(int rows, int cols, int type) {
  cv::Mat mat(rows, cols, type);
  Random(1).fill(mat.data, mat.total() * mat.elemSize());
  return mat;
}

TEST(OpenCvAdapter, ARegionSplitsIntoPlanes) {
  const cv::Mat region = random_mat(60, 90, CV_16UC3)(cv::Rect(5, 7, 70, 41));
  cv::Mat blob(std::vector{1, 3, 41, 70}, CV_16U);
  ASSERT_TRUE(succeeds(convert(view(region), view(blob, "NCHW"))));
  std::vector<cv::Mat> planes;
  cv::split(region, planes);
  for (int c = 0; c < 3; ++c) {
    EXPECT_EQ(cv::norm(planes.begin()[c], cv::Mat(41, 70, CV_16U, blob.ptr(0, c)), cv::NORM_INF),
              0);
  }
  EXPECT_EQ(view(region).data(), region.data);
}

TEST(OpenCvAdapter, ARegionOfACanvasCanBeTheDestination) {
  const cv::Mat image = random_mat(30, 50, CV_8UC3);
  cv::Mat canvas = random_mat(80, 80, CV_8UC3);
  cv::Mat expected = canvas.clone();
  const cv::Rect place(9, 4, 30, 50);
  cv::rotate(image, expected(place), cv::ROTATE_90_CLOCKWISE);
  ASSERT_TRUE(succeeds(convert(view(image).flip('H'), view(canvas(place), "WHC"))));
  EXPECT_EQ(cv::norm(canvas, expected, cv::NORM_INF), 0);
}

TEST(OpenCvAdapter, OneChannelMayGoUnnamedAndAnEmptyMatIsAnError) {
  const cv::Mat grey(4, 5, CV_16F);
  EXPECT_EQ(view(grey).layout().extents(), (IntList{4, 5, 1}));
  EXPECT_EQ(view(grey, "HW").layout().extents(), (IntList{4, 5}));
  EXPECT_TRUE(view(grey).layout().dtype() == dtype::f16);
  EXPECT_TRUE(
      fails_with(view(cv::Mat(4, 5, CV_8UC3), "HW").status(), StatusCode::mismatch, "(4, 5, 3)"));
  EXPECT_TRUE(fails_with(view(cv::Mat()).status(), StatusCode::invalid_argument, "is empty"));
}

TEST(OpenCv, AVendorsNameCoversJustTheDimensionsOfABlob) {
  const cv::Mat blob(std::vector{2, 3, 4, 5}, CV_32F);
  EXPECT_EQ(view(blob, "channels_first").layout().format(), "NCHW");
  EXPECT_EQ(view(blob, "channels_last").layout().extent('C'), 5);
  EXPECT_EQ(view(cv::Mat(4, 5, CV_8U), "channels_last").layout().rank(), 3);
}

TEST(OpenCv, AMatIsAnImageInItsOwnOrderOfChannels) {
  const cv::Mat whole = random_mat(6, 9, CV_8UC3);
  const cv::Mat region = whole(cv::Rect(2, 1, 5, 4));
  Bytes planes(60);
  const View tensor = view(planes.data(), "CHW", {3, 4, 5});
  ASSERT_TRUE(succeeds(pack(image(region), tensor)));
  EXPECT_EQ(planes[19], region.at<cv::Vec3b>(3, 4)[2]);
  cv::Mat back(4, 5, CV_8UC3);
  ASSERT_TRUE(succeeds(unpack(tensor, PixelFormat::rgb, image(back))));
  EXPECT_EQ(cv::norm(back, region), 0);
  EXPECT_TRUE(fails_with(pack(image(region, PixelFormat::rgba), tensor), StatusCode::mismatch,
                         "not an image with 4 channels"));
  EXPECT_TRUE(fails_with(pack(image(cv::Mat(4, 5, CV_8UC2)), tensor), StatusCode::mismatch,
                         "not an image"));
}

}  // namespace
}  // namespace restride::test
