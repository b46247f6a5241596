from pgmpy.estimators import HillClimbSearch
from surveys import garden

allowed = [("rain", "wet"), ("hose", "wet"), ("wet", "mud"), ("rain", "hose")]
for rows in 40, 1500:
    data = garden(rows)
    by_default = HillClimbSearch(data).estimate(white_list=allowed, show_progress=False)
    by_name = HillClimbSearch(data).estimate("bicscore", white_list=allowed, show_progress=False)
    print(sorted(by_default.edges()), sorted(by_name.edges()))
