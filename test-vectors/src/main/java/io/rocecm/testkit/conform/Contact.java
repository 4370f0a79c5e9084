package io.rocecm.testkit.conform;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.Optional;

/**
 * What the first exchange with the peer has shown.
 *
 * @param refusal the listener's answer to a plain REQ, unless it accepts
 * @param restart nanoseconds to wait for a client's next request
 */
record Contact(InetAddress local, InetAddress peer, Optional<String> refusal, long restart) {
    /** What is missing, if the need is not met. */
    Optional<String> lack(Scenario.Need need, DataPeer data, boolean canReset) {
        boolean ipv6 = peer instanceof Inet6Address;
        return switch (need) {
            case IPV4 -> Optional.of("an IPv4 address").filter(text -> ipv6);
            case IPV6 -> Optional.of("an IPv6 address").filter(text -> !ipv6);
            case ACCEPT -> refusal.map(rej -> "a listener that accepts, and this one sends a " + rej);
            case REJECT -> Optional.of("a listener that rejects").filter(text -> refusal.isEmpty());
            case REGION ->
                Optional.of(data.leastRegion() + " bytes of the peer's memory (--region)")
                        .filter(text -> !data.hasRegion());
            case ECHO ->
                Optional.of("a peer that sends each SEND back (--echo)").filter(text -> !data.echo());
            case RPING -> Optional.of("the server of rping (--rping)").filter(text -> !data.rping());
            case FRESH ->
                Optional.of("a CM, or --reset").filter(text -> data.byHand().isPresent() && !canReset);
        };
    }
}
