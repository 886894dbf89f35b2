#pragma once

#include "bmi/data.hpp"
#include "bmi/error.hpp"
#include "bmi/fit.hpp"
#include "bmi/infer.hpp"
#include "bmi/model.hpp"
#include "bmi/options.hpp"
#include "bmi/output.hpp"
#include "bmi/predict.hpp"
#include "bmi/quantity.hpp"
#include "bmi/report.hpp"
#include "bmi/simulate.hpp"
#include "bmi/stored.hpp"
