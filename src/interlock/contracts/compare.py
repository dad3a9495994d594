"""Finds all that a change breaks in its contracts. Each reader is loaded only if its kind of contract changed."""

from interlock.contracts.model import Break, ContractSearch
from interlock.contracts.touched import TouchedContracts


def breaks_of(search: ContractSearch, files: TouchedContracts) -> list[Break]:
    found = []
    if files.routes or files.route_inputs:
        from interlock.contracts.http import route_breaks

        found += route_breaks(search, files)
    if files.openapi or files.openapi_parts:
        from interlock.contracts.http import openapi_breaks

        found += openapi_breaks(search, files)
    if files.graphql:
        from interlock.contracts.graphql import graphql_breaks

        found += graphql_breaks(search, files.graphql)
    if files.protobuf:
        from interlock.contracts.stubs import protobuf_breaks

        found += protobuf_breaks(search, files.protobuf)
    return found
