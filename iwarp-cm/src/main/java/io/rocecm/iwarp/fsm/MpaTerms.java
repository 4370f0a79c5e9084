package io.rocecm.iwarp.fsm;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.PrivateData;
import io.rocecm.iwarp.codec.EnhancedSetup;
import io.rocecm.iwarp.codec.MpaFrame;
import io.rocecm.iwarp.codec.Negotiation;
import io.rocecm.iwarp.codec.Rtr;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What each side offers and answers, and the depths that follow. {@link Negotiation} has the rules behind it. */
final class MpaTerms {
    /** A Write takes no buffer and needs no answer; a Send would use up a receive buffer on a real device. */
    private static final List<Rtr> PREFERENCE = List.of(Rtr.WRITE, Rtr.READ, Rtr.SEND);

    /** What came of the peer's frame. */
    sealed interface Outcome {}

    /** {@code rtr} is the message that the initiator sends, or that the responder asks for. */
    record Agreed(Depths depths, Optional<Rtr> rtr) implements Outcome {}

    /** The two ends cannot work together. */
    record Mismatch(EndReason reason, String text) implements Outcome {}

    private final MpaSettings settings;
    private final Depths wanted;

    MpaTerms(MpaSettings settings, ConnectionOptions options) {
        this.settings = settings;
        wanted = new Depths(capped(options.maxReadsIn()), capped(options.maxReadsOut()));
    }

    MpaFrame request(int revision, PrivateData data) {
        Set<Rtr> offered = settings.rtrOffered();
        int ord = offered.contains(Rtr.READ) ? Math.max(wanted.ord(), 1) : wanted.ord();
        Optional<EnhancedSetup> offer = revision < MpaFrame.ENHANCED_REVISION
                ? Optional.empty()
                : Optional.of(new EnhancedSetup(!offered.isEmpty(), offered, wanted.ird(), ord));
        return MpaFrame.request(settings.markers(), settings.crc(), offer, data);
    }

    /** The responder's judgement. */
    Outcome answer(MpaFrame request) {
        EnhancedSetup offer = request.enhanced().orElse(null);
        if (offer == null) {
            return new Agreed(wanted, Optional.empty());
        }
        // With no kind in common we name one of ours, and the initiator decides.
        Optional<Rtr> rtr = offer.peerToPeer()
                ? best(settings.rtrAccepted(), offer.rtr()).or(() -> best(settings.rtrAccepted(), PREFERENCE))
                : Optional.empty();
        int leastIrd = rtr.equals(Optional.of(Rtr.READ)) ? 1 : 0;
        Depths ours = new Depths(Math.max(wanted.ird(), leastIrd), wanted.ord());
        if (settings.strict() && !fit(ours, offer)) {
            return depthMismatch(ours, offer);
        }
        int ird = Math.max(capped(told(offer.ord(), ours.ird())), leastIrd);
        return new Agreed(new Depths(ird, Math.min(ours.ord(), offer.ird())), rtr);
    }

    /** The reply has the outcome for CRC, and not just our wish, because Soft-iWARP looks at nothing else. */
    MpaFrame reply(MpaFrame request, Agreed agreed, PrivateData data) {
        Optional<EnhancedSetup> answer = request.enhanced()
                .map(offer -> new EnhancedSetup(
                        offer.peerToPeer(),
                        agreed.rtr().map(Set::of).orElse(Set.of()),
                        offer.ord() == EnhancedSetup.NOT_NEGOTIATED
                                ? offer.ord()
                                : agreed.depths().ird(),
                        offer.ird() == EnhancedSetup.NOT_NEGOTIATED
                                ? offer.ird()
                                : agreed.depths().ord()));
        return request.reply(settings.markers(), settings.crc() || request.crc(), answer, data);
    }

    /**
     * It states the depths that we wanted. Intel's irdma judges a rejection's terms before it sees the rejection, and
     * always asks for peer-to-peer mode. So in that mode they are terms that the initiator could have taken.
     */
    MpaFrame rejection(MpaFrame request, PrivateData data) {
        Agreed terms = request.enhanced()
                .filter(EnhancedSetup::peerToPeer)
                .map(this::harmless)
                .orElseGet(() -> new Agreed(wanted, Optional.empty()));
        return reply(request, terms, data).rejecting();
    }

    private Agreed harmless(EnhancedSetup offer) {
        Rtr rtr = best(offer.rtr(), PREFERENCE).orElse(Rtr.WRITE);
        int ird = Math.max(wanted.ird(), rtr == Rtr.READ ? 1 : 0);
        return new Agreed(new Depths(ird, Math.min(wanted.ord(), offer.ird())), Optional.of(rtr));
    }

    /** The initiator's judgement. */
    Outcome conclude(Negotiation frames) {
        for (Negotiation.Violation broken : frames.violations()) {
            Optional<EndReason> fatal = fatal(broken.rule(), frames);
            if (fatal.isPresent()) {
                return new Mismatch(fatal.get(), broken.text());
            }
        }
        EnhancedSetup offer = frames.request().enhanced().orElse(null);
        EnhancedSetup answer = frames.reply().enhanced().orElse(null);
        if (offer == null || answer == null) {
            return new Agreed(wanted, Optional.empty());
        }
        Depths ours = new Depths(offer.ird(), offer.ord());
        int ird = told(answer.ord(), ours.ird());
        if (ird > settings.maxReads() || (settings.strict() && !fit(ours, answer))) {
            return depthMismatch(ours, answer);
        }
        Depths depths = new Depths(ird, Math.min(ours.ord(), answer.ird()));
        Set<Rtr> possible = new HashSet<>(offer.rtr());
        if (depths.ord() == 0) {
            possible.remove(Rtr.READ);
        }
        Optional<Rtr> rtr = best(possible, frames.rtr());
        return frames.peerToPeer() && rtr.isEmpty()
                ? new Mismatch(EndReason.RTR_MISMATCH, "of what we offer it takes only a Read, but its IRD is 0")
                : new Agreed(depths, rtr);
    }

    /** Unless strict, we overlook what does no harm. */
    private Optional<EndReason> fatal(Negotiation.Rule broken, Negotiation frames) {
        boolean rtrWanted =
                frames.request().enhanced().filter(EnhancedSetup::peerToPeer).isPresent();
        return switch (broken) {
            case REVISION -> Optional.of(EndReason.WRONG_REVISION);
            case SAME_FORM, PEER_TO_PEER_ECHOED ->
                rtrWanted
                        ? Optional.of(EndReason.RTR_MISMATCH)
                        : Optional.of(EndReason.PROTOCOL_VIOLATION).filter(reason -> settings.strict());
            case COMMON_RTR, IRD_FOR_READ_RTR, AGREED_RTR_FIRST -> Optional.of(EndReason.RTR_MISMATCH);
            case ORD_WITHIN_IRD -> Optional.empty(); // Whether we can raise our IRD is judged with the depths.
        };
    }

    private static boolean fit(Depths ours, EnhancedSetup theirs) {
        return ours.ord() <= theirs.ird() && told(theirs.ord(), 0) <= ours.ird();
    }

    private static Mismatch depthMismatch(Depths ours, EnhancedSetup theirs) {
        return new Mismatch(
                EndReason.DEPTH_MISMATCH,
                "its IRD is " + theirs.ird() + " and its ORD " + theirs.ord() + ", but our ORD is " + ours.ord()
                        + " and our IRD " + ours.ird());
    }

    private static int told(int depth, int otherwise) {
        return depth == EnhancedSetup.NOT_NEGOTIATED ? otherwise : depth;
    }

    private int capped(int depth) {
        return Math.min(depth, settings.maxReads());
    }

    private static Optional<Rtr> best(Set<Rtr> ours, Collection<Rtr> theirs) {
        return PREFERENCE.stream()
                .filter(ours::contains)
                .filter(theirs::contains)
                .findFirst();
    }
}
