#include "bmi/model.hpp"

#include <utility>

#include "syntax/parse.hpp"

namespace bmi {

Model Model::compile(std::string text, std::string name) {
  Model model;
  model.program_ = std::make_shared<const syntax::Program>(syntax::parse({std::move(name), std::move(text)}));
  return model;
}

}  // namespace bmi
