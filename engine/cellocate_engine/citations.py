"""The work that Cellocate builds on, for reports and About."""

CITATIONS = {
    "du": "Du L, Meng Q, Chen Y, Wu P (2020). Subcellular location prediction of apoptosis proteins using two novel "
    "feature extraction methods based on evolutionary information and LDA. BMC Bioinformatics 21:212.",
    "dehzangi": "Dehzangi A, Sohrabi S, Heffernan R, Sharma A, Lyons J, Paliwal K, Sattar A (2015). Gram-positive and "
    "gram-negative subcellular localization using rotation forest and physicochemical-based features. "
    "BMC Bioinformatics 16(Suppl 4):S1.",
    "rotation": "Rodriguez JJ, Kuncheva LI, Alonso CJ (2006). Rotation forest: a new classifier ensemble method. "
    "IEEE Transactions on Pattern Analysis and Machine Intelligence 28:1619-1630.",
    "esm": "Lin Z et al. (2023). Evolutionary-scale prediction of atomic-level protein structure with a language "
    "model. Science 379:1123-1130.",
    "psiblast": "Altschul SF et al. (1997). Gapped BLAST and PSI-BLAST: a new generation of protein database search "
    "programs. Nucleic Acids Research 25:3389-3402.",
    "diamond": "Buchfink B, Reuter K, Drost HG (2021). Sensitive protein alignments at tree-of-life scale using "
    "DIAMOND. Nature Methods 18:366-368.",
    "sklearn": "Pedregosa F et al. (2011). Scikit-learn: machine learning in Python. Journal of Machine Learning "
    "Research 12:2825-2830.",
}
