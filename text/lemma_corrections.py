"""Where simplemma's dictionary gives a wrong lemma for an everyday word.

The English ones come from comparing its lemmas with WordNet's on the built-in corpus.
"""


def _pairs(text: str) -> dict[str, str]:
    return {form: lemma or form for form, _, lemma in (item.partition(">") for item in text.split())}


#: A word's lemma, by language. A word that stands alone is its own.
FORMS = {
    "en": _pairs(
        """n't>not 're>be 'm>be 've>have 'll>will 'd>would 's
        calves>calf halves>half housewives>housewife leaves>leaf lives>life loaves>loaf midwives>midwife
        sheaves>sheaf shelves>shelf thieves>thief wives>wife testes>testis mules>mule
        bade>bid bidden>bid gone>go worse>bad hotter>hot trod>tread underlay>underlie
        capping>cap drowning>drown leasing>lease proving>prove programmed>program trafficking>traffic
        annexed>annex enveloped>envelop enveloping>envelop refinancing>refinance restructuring>restructure
        bare demented eraser greed hackneyed inning measles morals odds opera outdated outlay reed rugged
        salaried sepia slang spade span staid suds tidings tongs upbringing weed wicked wooded
        seventh eighteenth thirtieth divinely excitedly negatively tacitly"""
    ),
    "pt": _pairs("uma>um umas>um"),
}

#: Today's spelling of lemmas that the dictionary gives in an old one.
SPELLINGS = {
    "en": _pairs(
        """assaile>assail asse>ass blowe>blow cancell>cancel crafte>craft deposite>deposit determin>determine
        develope>develop dispell>dispel drenche>drench envie>envy exemplifie>exemplify extoll>extol
        fantasie>fantasy fixe>fix frolick>frolic growe>grow guarde>guard labell>label longe>long maladie>malady
        mimick>mimic mixe>mix modell>model mollifie>mollify nannie>nanny orgie>orgy panick>panic playe>play
        preferr>prefer prefixe>prefix proclaime>proclaim recoupe>recoup shie>shy signall>signal smoothe>smooth
        springe>spring sweare>swear tarre>tar thanke>thank thinke>think tranch>tranche travell>travel
        unfolde>unfold winge>wing"""
    ),
}
