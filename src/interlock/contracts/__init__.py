"""HTTP, GraphQL and protobuf contracts, and the uses that a change to one breaks."""
