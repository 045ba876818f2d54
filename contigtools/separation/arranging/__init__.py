"""What makes voices into parts to hand out: `--for`, `--lines` and `--double`."""
