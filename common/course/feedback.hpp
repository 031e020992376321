// What a student is told.
#pragma once

#include "course/submission.hpp"

namespace ladder::course {

// The score, what each lost mark was for, and then the verdict.
std::string feedback_on(const Grade& grade);

// The files that were not graded, or nothing.
std::string unused_text(const Submission& submission);

// What the platform is told of one submission.
struct Reply {
  std::string feedback, summary;
};
Reply reply_to(const Submission& submission, const Assignment& assignment);

}  // namespace ladder::course
