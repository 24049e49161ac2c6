package io.rowcast.sites;

import io.rowcast.core.Names;
import io.rowcast.core.RowcastException;
import io.rowcast.store.NodeLock;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Who may belong to this node. Any process may use it, and a running node follows at once. */
public final class Roster {
    /** How long a token is good for, unless the invitation says otherwise. */
    public static final Duration VALIDITY = Duration.ofDays(7);

    private static final Pattern EXTERNAL_ID = Pattern.compile("(?!\\s)\\P{Cntrl}{1,255}(?<!\\s)");
    private static final Pattern NUMBER = Pattern.compile("[+-]?\\d+(\\.\\d+)?");

    private Roster() {}

    /**
     * What {@link #invite} is asked.
     *
     * @param externalId null for that of the node that is replaced, or else the id
     */
    public record Invitation(
            String id, String group, @Nullable String externalId, boolean replace, boolean byFile, Duration validity) {
        public Invitation(String id, String group) {
            this(id, group, null, false, false, VALIDITY);
        }
    }

    /**
     * A member, or a node that is invited.
     *
     * @param expires when the token does, if the node has yet to join
     * @param version of Rowcast, when it was last in contact
     */
    public record Entry(
            Member member,
            boolean byFile,
            Optional<Instant> expires,
            boolean inContact,
            Optional<Instant> lastContact,
            Optional<String> version) {}

    /** Those that have joined and are not removed, by id. */
    static List<Member> members(SitesFile file) {
        return Seat.all(file).stream().filter(Seat::isMember).map(Seat::member).toList();
    }

    public static List<Entry> list(Path state) {
        boolean running = NodeLock.isHeld(state);
        return SitesFile.read(
                        state,
                        file -> Seat.all(file).stream()
                                .filter(seat -> !seat.removed())
                                .map(seat -> {
                                    Contact contact =
                                            Contact.read(file, seat.member().incarnation());
                                    return new Entry(
                                            seat.member(),
                                            seat.byFile(),
                                            seat.hasJoined() ? Optional.empty() : Optional.of(seat.expires()),
                                            running && contact.live(),
                                            contact.last(),
                                            Optional.of(contact.version()).filter(version -> !version.isEmpty()));
                                })
                                .toList())
                .orElse(List.of());
    }

    /** Gives the token. An earlier one for this id ends. */
    public static String invite(SiteSettings settings, Path state, Invitation invitation) {
        requireFit(settings, invitation);
        try (SitesFile file = SitesFile.open(state)) {
            byte[] secret = Secrets.random();
            byte[] privateKey = invitation.byFile() ? Secrets.random() : new byte[0];
            byte[] hubKey = invitation.byFile()
                    ? Secrets.publicKey(privateKey)
                    : Identity.of(settings, file).fingerprint();
            Optional<Seat> former = file.writeDurably(() -> {
                Optional<Seat> seat = Seat.find(file, invitation.id());
                Member member = newcomer(file, invitation, seat);
                seat.ifPresent(taken -> forget(file, taken));
                file.update(
                        "INSERT OR REPLACE INTO member VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL, ?, 0)",
                        member.id(),
                        member.group(),
                        member.externalId(),
                        member.incarnation(),
                        member.replaces(),
                        invitation.byFile(),
                        invitation.byFile() ? secret : Secrets.digest(secret),
                        Instant.now()
                                .plus(invitation.validity())
                                .truncatedTo(ChronoUnit.SECONDS)
                                .toEpochMilli(),
                        privateKey);
                return seat;
            });
            former.ifPresent(seat -> new Shelf(state, seat.member().incarnation()).clear());
            return new Token(invitation.byFile(), secret, hubKey).text();
        }
    }

    /** Revokes a member or an invitation, and drops its notes and parcels. */
    public static void remove(Path state, String id) {
        List<String> ids =
                list(state).stream().map(entry -> entry.member().id()).toList();
        if (!ids.contains(id)) {
            throw unknown(id, ids, "see `rowcast node list`");
        }
        try (SitesFile file = SitesFile.open(state)) {
            Seat removed = file.writeDurably(() -> {
                Seat seat = Seat.find(file, id).orElseThrow();
                forget(file, seat);
                file.update("UPDATE member SET removed = 1, file_key = NULL WHERE id = ?", id);
                return seat;
            });
            new Shelf(state, removed.member().incarnation()).clear();
        }
    }

    static RowcastException unknown(String id, List<String> ids, String fix) {
        return RowcastException.setup(
                "there is no node " + id
                        + Names.nearest(id, ids)
                                .map(nearest -> "; the nearest is " + nearest)
                                .orElse(""),
                fix);
    }

    private static void forget(SitesFile file, Seat seat) {
        file.update("DELETE FROM note WHERE peer = ?", seat.member().incarnation());
        file.update("DELETE FROM peer WHERE key = ?", seat.member().incarnation());
    }

    private static void requireFit(SiteSettings settings, Invitation invitation) {
        if (!settings.listens() || (settings.address().isEmpty() && !invitation.byFile())) {
            throw RowcastException.setup(
                    "node " + settings.id() + " listens at no address, so no node could dial it",
                    settings.listens()
                            ? "add --by-file, or give `listen` an address"
                            : "invite at the hub, or add `listen` to `node`");
        }
        for (String word : List.of(invitation.id(), invitation.group())) {
            if (!SiteSettings.isWord(word)) {
                throw RowcastException.setup("`" + word + "` cannot be an id or a group", SiteSettings.WORD_RULE);
            } else if (word.equalsIgnoreCase(settings.id())) {
                throw taken(word, "this node's own id");
            }
        }
        if (invitation.id().equalsIgnoreCase(invitation.group())) {
            throw taken(invitation.id(), "the group's name");
        }
        if (invitation.externalId() != null
                && !EXTERNAL_ID.matcher(invitation.externalId()).matches()) {
            throw RowcastException.setup(
                    "the external id is empty, longer than 255 characters, or has a control character or a space at an end",
                    "give the value that stands for this node in the tables");
        }
    }

    private static Member newcomer(SitesFile file, Invitation invitation, Optional<Seat> former) {
        String id = invitation.id();
        List<Seat> seats = Seat.all(file);
        if (invitation.replace() && former.isEmpty()) {
            throw unknown(
                    id,
                    seats.stream().map(seat -> seat.member().id()).toList(),
                    "correct the id, or leave out --replace");
        } else if (!invitation.replace() && former.filter(Seat::isMember).isPresent()) {
            throw RowcastException.setup(
                    "node " + id + " has joined already", "add --replace to revoke it and let another take its place");
        }
        boolean replaces = invitation.replace()
                || former.filter(seat -> seat.hasJoined() || seat.member().replaces())
                        .isPresent();
        String externalId = Objects.requireNonNullElse(
                invitation.externalId(),
                replaces ? former.orElseThrow().member().externalId() : id);
        Member member = new Member(id, invitation.group(), externalId, Secrets.randomId(), replaces);
        seats.stream()
                .filter(seat -> !seat.removed() && !seat.member().id().equals(id))
                .forEach(seat -> requireApart(member, seat.member()));
        for (String word : List.of(id, invitation.group())) {
            if (Membership.hubId(file).filter(word::equalsIgnoreCase).isPresent()) {
                throw taken(word, "the id of this node's hub");
            }
        }
        return member;
    }

    private static void requireApart(Member member, Member other) {
        if (member.id().equalsIgnoreCase(other.id()) || member.id().equalsIgnoreCase(other.group())) {
            throw taken(
                    member.id(), member.id().equalsIgnoreCase(other.id()) ? "the id of node " + other.id() : "a group");
        } else if (member.group().equalsIgnoreCase(other.id())) {
            throw taken(member.group(), "the id of a node");
        } else if (member.group().equalsIgnoreCase(other.group())
                && !member.group().equals(other.group())) {
            throw RowcastException.setup(
                    "group " + member.group() + " differs from group " + other.group() + " only in letter case",
                    "write " + other.group());
        } else if (member.group().equals(other.group()) && mayBeEqual(member.externalId(), other.externalId())) {
            throw RowcastException.setup(
                    "node " + other.id() + " of group " + other.group() + " has the external id " + other.externalId()
                            + ", so the two would share their rows",
                    "give another with --external-id, or remove that node first");
        }
    }

    /** A column may ignore letter case, or hold numbers. */
    private static boolean mayBeEqual(String one, String other) {
        return one.equalsIgnoreCase(other)
                || (NUMBER.matcher(one).matches()
                        && NUMBER.matcher(other).matches()
                        && new BigDecimal(one).compareTo(new BigDecimal(other)) == 0);
    }

    private static RowcastException taken(String word, String as) {
        return RowcastException.setup(
                word + " is " + as + ", so a link such as " + word + "/local would be ambiguous",
                "choose another name");
    }
}
