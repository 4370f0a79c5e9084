package io.rocecm.iwarp.codec;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What follows from a request and its reply by the rules of RFC 5044 and RFC 6581, and where the two break them. */
public record Negotiation(MpaFrame request, MpaFrame reply) {
    /** A rule that can be broken. */
    public enum Rule {
        /** A request has revision 1 or 2, and its reply that or 1. */
        REVISION,
        /** The reply is enhanced exactly if the request is. */
        SAME_FORM,
        /** The reply echoes the peer-to-peer flag. */
        PEER_TO_PEER_ECHOED,
        /** The reply names a ready-to-receive message that was offered. If not, the initiator must Terminate. */
        COMMON_RTR,
        /** A Read as ready-to-receive message needs an IRD of at least 1. */
        IRD_FOR_READ_RTR,
        /** The responder's ORD is at most the initiator's IRD. If not, the initiator must raise that or Terminate. */
        ORD_WITHIN_IRD,
        /** In peer-to-peer mode the initiator's first FPDU is a ready-to-receive message that the reply names. */
        AGREED_RTR_FIRST
    }

    /** A broken rule, and one line for people that gives the values. */
    public record Violation(Rule rule, String text) {}

    /** How the initiator's FPDUs are framed. */
    public Framing fromInitiator() {
        return new Framing(crc(), reply.markers());
    }

    /** How the responder's FPDUs are framed. */
    public Framing fromResponder() {
        return new Framing(crc(), request.markers());
    }

    public boolean crc() {
        return request.crc() || reply.crc();
    }

    /** Whether both frames have the flag, so that a ready-to-receive message is due. */
    public boolean peerToPeer() {
        return request.enhanced().filter(EnhancedSetup::peerToPeer).isPresent()
                && reply.enhanced().filter(EnhancedSetup::peerToPeer).isPresent();
    }

    /** The ready-to-receive messages from which the initiator must send one; none unless {@link #peerToPeer()}. */
    public Set<Rtr> rtr() {
        return peerToPeer() ? reply.enhanced().orElseThrow().rtr() : Set.of();
    }

    /** The rules that the two frames break. A rejection agrees on nothing, so only its revision and form are judged. */
    public List<Violation> violations() {
        List<Violation> found = new ArrayList<>();
        if (request.revision() > MpaFrame.ENHANCED_REVISION
                || reply.revision() < 1
                || reply.revision() > request.revision()) {
            found.add(new Violation(
                    Rule.REVISION,
                    "a request of MPA revision " + request.revision() + " got a reply of revision "
                            + reply.revision()));
        }
        EnhancedSetup offer = request.enhanced().orElse(null);
        EnhancedSetup answer = reply.enhanced().orElse(null);
        if ((offer == null) != (answer == null)) {
            found.add(new Violation(
                    Rule.SAME_FORM,
                    offer == null
                            ? "a plain request got an enhanced reply"
                            : "an enhanced request got a plain reply, without IRD and ORD"));
        } else if (offer != null && answer != null && !reply.rejected()) {
            checkTerms(offer, answer, found);
        }
        return List.copyOf(found);
    }

    private void checkTerms(EnhancedSetup offer, EnhancedSetup answer, List<Violation> found) {
        if (offer.peerToPeer() != answer.peerToPeer()) {
            found.add(new Violation(
                    Rule.PEER_TO_PEER_ECHOED,
                    offer.peerToPeer()
                            ? "the reply drops the request's peer-to-peer flag"
                            : "the reply has the peer-to-peer flag, but the request has not"));
        }
        if (peerToPeer() && Collections.disjoint(offer.rtr(), answer.rtr())) {
            found.add(new Violation(
                    Rule.COMMON_RTR,
                    "as ready-to-receive message the request offers " + Rtr.describe(offer.rtr())
                            + ", but the reply wants " + Rtr.describe(answer.rtr())));
        }
        if (rtr().equals(Set.of(Rtr.READ)) && answer.ird() == 0) {
            found.add(new Violation(
                    Rule.IRD_FOR_READ_RTR, "the reply wants a Read as ready-to-receive message, but its IRD is 0"));
        }
        if (answer.ord() != EnhancedSetup.NOT_NEGOTIATED && answer.ord() > offer.ird()) {
            found.add(new Violation(
                    Rule.ORD_WITHIN_IRD,
                    "the reply's ORD of " + answer.ord() + " is above the request's IRD of " + offer.ird()));
        }
    }

    /** Judges the initiator's first segment. A Terminate is always in order there. */
    public Optional<Violation> checkFirst(Segment first) {
        Optional<Rtr> sent = Rtr.of(first);
        if (!peerToPeer()
                || first.is(RdmapOpcode.TERMINATE)
                || sent.filter(rtr()::contains).isPresent()) {
            return Optional.empty();
        }
        return Optional.of(new Violation(
                Rule.AGREED_RTR_FIRST,
                "the agreed ready-to-receive message is " + Rtr.describe(rtr()) + ", but the first FPDU is "
                        + sent.map(kind -> "a " + kind).orElseGet(() -> first.title() + " and not such a message")));
    }
}
