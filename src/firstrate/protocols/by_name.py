"""The protocols by name. A new one is a file and an entry here."""

from firstrate.protocols import arrivals, content, given_n, interview

PROTOCOLS = {
    module.PROTOCOL.name: module.PROTOCOL for module in (arrivals, interview, given_n, content)
}
