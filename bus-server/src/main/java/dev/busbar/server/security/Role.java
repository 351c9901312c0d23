package dev.busbar.server.security;

/** What a token allows. */
public enum Role {
    /** Reads config and checks in. */
    NODE,
    /** Sees the fleet, events and metrics, but no config. */
    VIEWER,
    /** A viewer who also refreshes, evicts and publishes. */
    OPERATOR,
    /** Everything, including encrypt and decrypt. */
    ADMIN,
    /** Only reads config. It is what a stock user name and password, or an anonymous caller, can get. */
    READER
}
