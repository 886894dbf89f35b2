"""bmi's benchmark, which `./dev bench` runs. README.md in this folder describes it."""
