package io.rocecm.capture.replay;

import io.rocecm.codec.Difference;
import java.util.List;
import java.util.Optional;

/**
 * One thing that a replay has to say about a connection.
 *
 * @param frames the captured frames that it is about, numbered from 1
 * @param text a whole sentence for people
 * @param field set if one field differs; its left value is the captured one, and its right value ours
 */
public record Remark(Kind kind, List<Long> frames, String text, Optional<Difference> field) {
    /** How much a remark weighs. */
    public enum Kind {
        /** An answer is missing, extra or different. */
        DIFFERENCE,
        /** Our endpoint departs from Linux here on purpose. */
        DELIBERATE,
        /** Something that limits the comparison, or is merely worth knowing. */
        NOTE
    }

    public Remark {
        frames = List.copyOf(frames);
    }

    static Remark of(Kind kind, Message about, String text) {
        return new Remark(kind, List.of(about.frame()), text, Optional.empty());
    }
}
