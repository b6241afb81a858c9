/* assets.h: the files of this folder as terminated text. The build writes their definitions. */
#pragma once

extern const unsigned char page_html[], report_css[];
extern const unsigned char page_js[], zoom_js[], chart_js[], roofline_js[], table_js[], source_js[], details_js[],
    report_js[];
