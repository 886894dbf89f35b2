#pragma once

#include "model/lowering/context.hpp"

namespace bmi::model {

data::Request request_of(const syntax::DataStatement::Item& item);

/// Finds the columns of all the `data` statements. It comes first, since one name may take a header from
/// another.
void bind_columns(Context& context);

void lower_data(const Scope& at, const syntax::DataStatement& statement, Span where);

}  // namespace bmi::model
