#include "output/html/style.hpp"

namespace bmi::output::html {

// The chains' colours are those of Okabe and Ito (2008), which the colour-blind can tell apart.
const std::string_view style_sheet = R"(
.bmi{--paper:#fff;--ink:#1c2430;--soft:#5a6575;--line:#e1e5ea;--wash:#f5f7f9;--main:#1f6399;--mid:#7fb0d6;
--pale:#d3e4f2;--prior:#b4690e;--good:#23794d;--caution:#a86500;--alarm:#c4302b;
background:var(--paper);color:var(--ink);font:15px/1.5 system-ui,-apple-system,"Segoe UI",Inter,Roboto,sans-serif;
overflow-wrap:anywhere}
.bmi h1{font-size:28px;line-height:1.2;margin:0 0 4px;letter-spacing:-.01em}
.bmi h2{font-size:19px;margin:40px 0 10px;padding-top:14px;border-top:1px solid var(--line);break-after:avoid}
.bmi h3{font-size:15px;margin:22px 0 6px;break-after:avoid}
.bmi p,.bmi ul{margin:6px 0;max-width:78ch}
.bmi ul{padding-left:20px}
.bmi .caption,.bmi footer{color:var(--soft);font-size:14px}
.bmi footer{margin-top:40px;padding-top:10px;border-top:1px solid var(--line);font-size:13px}
.bmi .verdict{margin:20px 0 16px;padding:12px 18px;background:var(--wash);border-left:4px solid var(--tone)}
.bmi .verdict strong{display:block;font-size:18px;color:var(--tone)}
.bmi .good{--tone:var(--good)}.bmi .caution{--tone:var(--caution)}.bmi .alarm{--tone:var(--alarm)}
.bmi dl{display:grid;grid-template-columns:max-content 1fr;gap:3px 16px;margin:0;font-size:14px}
.bmi dt{color:var(--soft)}.bmi dd{margin:0;max-width:90ch}
.bmi pre{margin:0;padding:14px 18px;background:var(--wash);overflow:auto;max-height:36em;
font:13px/1.55 ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace}
.bmi pre i{color:var(--soft);font-style:normal}
.bmi .scroll{overflow-x:auto;margin:8px 0 18px}
.bmi table{border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}
.bmi th,.bmi td{padding:3px 0 3px 24px;text-align:right;white-space:nowrap}
.bmi th{color:var(--soft);font-weight:500;border-bottom:1px solid var(--soft)}
.bmi td{border-bottom:1px solid var(--line)}
.bmi .text,.bmi .remark{text-align:left}.bmi .remark{color:var(--soft)}
.bmi .text{white-space:normal;overflow-wrap:break-word;width:max-content;max-width:min(26em,45vw)}
.bmi tr>:first-child{padding-left:0}
.bmi tr>.text:first-child{position:sticky;left:0;padding-right:6px;background:var(--paper);font-weight:600}
.bmi .gallery{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(290px,100%),1fr));gap:20px 28px;
margin-top:14px}
.bmi figure{margin:0;max-width:440px;break-inside:avoid}
.bmi figcaption{font-size:14px}.bmi figcaption span{color:var(--soft);font-size:12.5px;margin-left:4px}
.bmi .key{display:flex;flex-wrap:wrap;gap:2px 18px;max-width:none;font-size:13px;color:var(--soft)}
.bmi .key svg{display:inline;width:22px;height:12px;margin-right:5px;vertical-align:-1px}
.bmi .chart{display:block;width:100%;height:auto;overflow:visible}
.bmi text{font-size:10.5px;fill:var(--soft)}.bmi .title{fill:var(--ink)}
.bmi .middle{text-anchor:middle}.bmi .end{text-anchor:end}
.bmi path{fill:none;stroke-linejoin:round}
.bmi .axis{stroke:var(--soft);stroke-width:.8}.bmi .grid{stroke:var(--line);stroke-width:.6}
.bmi .rule{stroke:var(--soft);stroke-width:.8;stroke-dasharray:2 2}
.bmi .fill-pale{fill:var(--pale)}.bmi .fill-mid{fill:var(--mid)}.bmi .fill-chain{fill:var(--chain);opacity:.75}
.bmi .curve{stroke:var(--main);stroke-width:1.4}.bmi .thick{stroke:var(--main);stroke-width:3.5}
.bmi .hair{stroke:var(--mid);stroke-width:1}.bmi .replicate{stroke:var(--mid);stroke-width:.8;opacity:.6}
.bmi .prior{stroke:var(--prior);stroke-width:1.5;stroke-dasharray:4 2.5}
.bmi .data{stroke:var(--ink);stroke-width:1.8}
.bmi .trace{stroke:var(--chain);stroke-width:.6;opacity:.75}
.bmi [class^=dot]{stroke-linecap:round}
.bmi .dot{stroke:var(--ink);stroke-width:6}.bmi .dot-small{stroke:var(--ink);stroke-width:3}
.bmi .dot-draw{stroke:var(--main);stroke-width:2.6;opacity:.3}
.bmi .dot-outside{stroke:var(--prior);stroke-width:5}
.bmi .dot-alarm{stroke:var(--alarm);stroke-width:4.5}
.bmi .c0{--chain:#0072b2}.bmi .c1{--chain:#e69f00}.bmi .c2{--chain:#009e73}.bmi .c3{--chain:#cc79a7}
.bmi .c4{--chain:#56b4e9}.bmi .c5{--chain:#d55e00}.bmi .c6{--chain:#b8ad1f}.bmi .c7{--chain:#888}
)";

const std::string_view page_style_sheet = R"(
body.bmi{max-width:1040px;margin:0 auto;padding:clamp(16px,4vw,44px)}
@media screen and (prefers-color-scheme:dark){body.bmi{color-scheme:dark;--paper:#14181e;--ink:#e4e8ee;
--soft:#9aa5b4;--line:#2b323c;--wash:#1c222a;--main:#7db9e8;--mid:#3f76a3;--pale:#223a50;--prior:#e5a552;
--good:#62c08f;--caution:#e5a552;--alarm:#f47a72}}
@media print{.bmi pre{max-height:none;white-space:pre-wrap}}
)";

}  // namespace bmi::output::html
