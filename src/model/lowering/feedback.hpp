#pragma once

#include <cstdint>

#include "model/generative.hpp"
#include "model/lowering/context.hpp"
#include "model/lowering/requirements.hpp"

namespace bmi::model {

/// Which drawn outcomes take the place of their cells, wherever the model reads those.
enum class Feedback : std::uint8_t { missing, all };

/// Takes the context's model, and turns its observed sites into latent ones.
Generative draw_outcomes(Context& context, Feedback feedback);

/// Throws if an argument of the site needs a missing cell, or is invalid whatever is drawn.
void check_drawable(Cells& cells, Site site, Checked& checked);

}  // namespace bmi::model
