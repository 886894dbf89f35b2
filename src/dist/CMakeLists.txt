# families.def is the one list of distributions; their files are found here.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
bmi_layer(dist SOURCES ${sources} USES base math graph exec LIBRARIES Boost::headers)
