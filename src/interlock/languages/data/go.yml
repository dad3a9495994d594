title: Go
endings: {.go: go}
