module sample {
  requires dev.curfew;
}
