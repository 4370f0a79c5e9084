package io.rocecm.interop;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An nftables rule that drops frames between us and the guest. It works on the bridge, so it catches raw frames too. */
final class Loss {
    /** Whose frames are lost. */
    enum From {
        US("output"),
        LINUX("input"),
        /** Between two guests. */
        GUESTS("forward");

        private final String hook;

        From(String hook) {
            this.hook = hook;
        }
    }

    private static final Pattern COUNTER = Pattern.compile("counter packets (\\d+)");

    private final Lab lab;
    private final String table;
    private boolean active = true;

    Loss(Lab lab, String name, From sender, String match) {
        this.lab = lab;
        table = "bridge " + name;
        nft("add table " + table
                + "; add chain " + table + " frames { type filter hook " + sender.hook + " priority 0; }"
                + "; add rule " + table + " frames " + match + " counter drop");
    }

    /** How many frames the rule has dropped. Assert on it, or the test may pass with nothing lost. */
    long dropped() {
        String listing = nft("list table " + table);
        Matcher counter = COUNTER.matcher(listing);
        if (!counter.find()) {
            throw new AssertionError("no counter in " + listing);
        }
        return Long.parseLong(counter.group(1));
    }

    /** Removes the rule and its counter, as the end of the test also does. */
    void stop() {
        if (active) {
            active = false;
            nft("delete table " + table);
        }
    }

    private String nft(String commands) {
        return String.join("\n", lab.host("nft", commands).awaitSuccess().lines());
    }
}
