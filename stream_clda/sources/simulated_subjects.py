"""What a made-up town talks about. Only subjects that drift or split share any word."""

from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Self

Phrases = tuple[str, ...]


@dataclass(frozen=True)
class Subject:
    """Any of its people can be doing any action to any thing in any place."""

    name: str
    people: Phrases
    actions: Phrases
    things: Phrases
    places: Phrases

    @classmethod
    def of(cls, name: str, people: str, actions: str, things: str, places: str) -> Self:
        """From lists with commas."""
        return cls(name, *(tuple(part.split(", ")) for part in (people, actions, things, places)))

    @property
    def parts(self) -> tuple[Phrases, ...]:
        return self.people, self.actions, self.things, self.places

    def towards(self, other: Self, fraction: float) -> Self:
        """This subject with a fraction of its phrases, rarest first, replaced by the other's."""
        slots = [(rank, part) for part, own in enumerate(self.parts) for rank in range(len(own))]
        parts = [list(phrases) for phrases in self.parts]
        for rank, part in sorted(slots, reverse=True)[: round(fraction * len(slots))]:
            parts[part][rank] = other.parts[part][rank % len(other.parts[part])]
        return type(self)(self.name, *map(tuple, parts))

    def blended(self, other: Self, name: str) -> Self:
        """One subject that uses the phrases of both alike."""
        pairs = zip(self.parts, other.parts, strict=True)
        parts = (tuple(filter(None, chain(*zip_longest(*pair)))) for pair in pairs)
        return type(self)(name, *parts)


STEADY = (
    Subject.of(
        "buses",
        "commuters, passengers, conductors",
        "awaiting, missing, boarding",
        "buses, delayed trams, shuttles, crowded coaches, minibuses",
        "at the bus station, on the express route, at the terminus",
    ),
    Subject.of(
        "football",
        "football fans, supporters, coaching staff",
        "cheering, applauding, booing",
        "goals, strikers, penalty kicks, goalkeepers, substitutes",
        "at the stadium, on the pitch, during the cup match",
    ),
    Subject.of(
        "school",
        "teachers, pupils, tutors",
        "preparing, marking, revising",
        "exams, maths lessons, homework, spelling tests, essays",
        "at the school, in the classroom, before term ends",
    ),
    Subject.of(
        "market",
        "farmers, shoppers, grocers",
        "selling, weighing, buying",
        "apples, fresh eggs, tomatoes, goat cheese, pumpkins",
        "at the market, from the stalls, on the square",
    ),
    Subject.of(
        "roadworks",
        "road crews, contractors, surveyors",
        "repairing, patching, resurfacing",
        "potholes, cracked pavements, cycle lanes, kerbs, junctions",
        "on the bypass, at the roundabout, behind the traffic cones",
    ),
    Subject.of(
        "library",
        "readers, librarians, bookworms",
        "borrowing, shelving, recommending",
        "books, crime novels, poems, atlases, biographies",
        "at the library, in the reading room, from the archive",
    ),
    Subject.of(
        "clinic",
        "nurses, doctors, pharmacists",
        "offering, scheduling, explaining",
        "flu jabs, appointments, prescriptions, checkups, vaccines",
        "at the clinic, in the health centre, on the ward",
    ),
    Subject.of(
        "housing",
        "tenants, landlords, estate agents",
        "disputing, negotiating, comparing",
        "rents, leases, deposits, mortgage rates, evictions",
        "in the flats, at the housing office, across the suburbs",
    ),
    Subject.of(
        "gardens",
        "gardeners, growers, beekeepers",
        "planting, watering, pruning",
        "roses, seedlings, plum trees, hedges, tulips",
        "in the garden, on the allotments, in the greenhouse",
    ),
    Subject.of(
        "animal shelter",
        "vets, foster families, pet owners",
        "adopting, feeding, grooming",
        "puppies, kittens, stray dogs, rabbits, tabby cats",
        "at the animal shelter, in the kennels, at the sanctuary",
    ),
    Subject.of(
        "recycling",
        "refuse collectors, households, caretakers",
        "sorting, collecting, crushing",
        "bins, glass bottles, cardboard boxes, cans, plastic tubs",
        "at the recycling depot, by the skips, at the landfill",
    ),
    Subject.of(
        "theatre",
        "actors, understudies, directors",
        "rehearsing, performing, improvising",
        "comedies, opening scenes, monologues, pantomimes, sketches",
        "at the theatre, on the stage, before the premiere",
    ),
)

VISITING = (
    Subject.of(
        "flood",
        "rescuers, firefighters, soldiers",
        "stacking, hauling, delivering",
        "sandbags, flood barriers, pumps, dinghies, life jackets",
        "along the river, against the flood, in the heavy rain",
    ),
    Subject.of(
        "power cut",
        "electricians, engineers, technicians",
        "reconnecting, restoring, replacing",
        "power lines, cables, generators, transformers, fuses",
        "during the blackout, at the substation, under the pylons",
    ),
    Subject.of(
        "election",
        "voters, candidates, clerks",
        "counting, checking, challenging",
        "ballots, postal votes, tallies, turnout figures, manifestos",
        "in the election, at the polling booths, in the council chamber",
    ),
    Subject.of(
        "marathon",
        "runners, joggers, athletes",
        "chasing, earning, celebrating",
        "medals, personal bests, trophies, fast laps, records",
        "in the marathon, near the finish, on the final mile",
    ),
    Subject.of(
        "snow",
        "children, neighbours, wardens",
        "shovelling, gritting, clearing",
        "snow, icy paths, snowdrifts, frozen steps, driveways",
        "after the blizzard, in the frost, despite the cold",
    ),
    Subject.of(
        "comet",
        "stargazers, astronomers, photographers",
        "watching, spotting, tracking",
        "comet, meteors, shooting stars, planets, constellations",
        "through the telescope, from the observatory, in the night sky",
    ),
)

# The first drifts into the second and back.
MILL_PLANNED = Subject.of(
    "old mill",
    "architects, planners, historians",
    "drafting, debating, approving",
    "blueprints, permits, budgets, heritage grants, designs",
    "for the old mill, at the inquiry, in committee",
)
MILL_BUILT = Subject.of(
    "old mill",
    "builders, carpenters, masons",
    "fitting, lifting, painting",
    "beams, roof tiles, windows, floorboards, staircases",
    "at the old mill, from the scaffolding, under the crane",
)

# The festival is one subject until it splits into these two.
FESTIVAL_MUSIC = Subject.of(
    "festival music",
    "bands, singers, drummers",
    "playing, enjoying, requesting",
    "folk songs, jazz tunes, ballads, guitar solos, encores",
    "at the concert, at the festival, around the bandstand",
)
FESTIVAL_FOOD = Subject.of(
    "festival food",
    "cooks, bakers, chefs",
    "serving, tasting, sharing",
    "pancakes, spicy noodles, pies, grilled corn, dumplings",
    "from the food trucks, at the festival, in the marquee",
)
FESTIVAL = FESTIVAL_MUSIC.blended(FESTIVAL_FOOD, "festival")
