<LexicalResource>
  <Lexicon id="x" label="Example" language="en" version="1">
    <LexicalEntry id="tarn"><Lemma writtenForm="tarn" partOfSpeech="n"/><Sense id="tarn-1" synset="s1"/></LexicalEntry>
    <LexicalEntry id="lake"><Lemma writtenForm="lake" partOfSpeech="n"/><Sense id="lake-1" synset="s2"/></LexicalEntry>
    <Synset id="s1" partOfSpeech="n"><SynsetRelation relType="hypernym" target="s2"/></Synset>
    <Synset id="s2" partOfSpeech="n"/>
  </Lexicon>
</LexicalResource>
