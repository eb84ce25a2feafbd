# scripts/run-example makes these.
CLEANFILES += examples/dot-product examples/dot-product.cl
