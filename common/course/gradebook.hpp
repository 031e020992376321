// Grades, in the forms that instructors take them away in.
#pragma once

#include "course/cohort.hpp"

namespace ladder::course {

struct Gradebook {
  const Assignment& assignment;
  const Cohort& cohort;
  std::string not_confined;  // Why students' code was not confined, if it was not.

  // The scores, the class's commonest faults, and all that an instructor should look at.
  std::string text() const;
  std::string csv() const;
  nlohmann::json json() const;

  // Gradescope's results.json.
  nlohmann::json gradescope(const Submission& submission, const std::string& visibility) const;
};

}  // namespace ladder::course
