title: Java
endings: {.java: java}
